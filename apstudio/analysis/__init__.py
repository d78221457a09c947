"""Analyses of fields and projects: capacity, field reports, sweeps and the scikit-learn estimator."""
