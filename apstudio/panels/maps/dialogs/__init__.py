"""The dialogs that import, merge, fit, chart and report on cognitive maps."""
