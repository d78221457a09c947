"""Classifiers of table rows and pictures: three node kinds, with their training and evaluation."""

from apstudio.networks.learning import actions, kinds, queries

__all__ = ["actions", "kinds", "queries"]
