"""The page's own routes, which read its file, choose rows to label and write its downloads."""
