"""The Program, Output and Problems panels."""
