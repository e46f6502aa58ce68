"""The same text: every line that survives an edit is read as it was."""
