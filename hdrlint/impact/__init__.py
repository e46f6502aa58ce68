"""What an edit to some includes would do to the files that read them."""
