"""The language server. It keeps nothing but what the editor has sent and has been shown."""
