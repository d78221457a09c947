"""Reading and writing of tables as delimited text (such as CSV), ARFF and spreadsheet workbooks."""
