"""The second pass: what one file declares, and which names it uses."""
