"""Uses joined to providers: what each include is needed for, and how each symbol arrives."""
