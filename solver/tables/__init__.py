"""A solution as rows and columns: tables, arrays and samples."""
