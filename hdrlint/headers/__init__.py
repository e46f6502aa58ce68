"""What kind of header each one is: what it exports, does and exposes, and how it is named."""
