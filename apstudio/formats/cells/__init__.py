"""Reads tables from delimited text (such as CSV), ARFF and workbooks, and writes them as CSV and xlsx."""
