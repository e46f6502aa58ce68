"""What is in the project, and how it is configured and compiled."""
