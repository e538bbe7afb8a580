"""An explanation as a page, a saved file, tables and text."""
