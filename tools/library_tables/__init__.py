"""Makes the library tables that come with hdrlint."""
