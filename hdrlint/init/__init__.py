"""`hdrlint init`: what a tree says about its habits, written as a configuration."""
