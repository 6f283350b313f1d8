"""The hill-climb over rules: draft an edit, screen it on a sample of matches, mend it, keep it."""
