"""Files of cells: delimited text and workbooks."""
