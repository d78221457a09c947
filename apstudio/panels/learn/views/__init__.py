"""The widgets that show rows, pictures and results in the Learning panel."""
