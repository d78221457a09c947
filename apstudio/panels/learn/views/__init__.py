"""The widgets that show tables, pictures and results in the Learning panel."""
