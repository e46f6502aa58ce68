"""House style: the habits that a project keeps on purpose, and that are therefore no findings.

Every run infers them, from outlines and the graph alone. `init` writes the same conclusions down,
and a key that is set wins. A habit takes more than a handful of files, and a share of them that
chance does not reach, so that one more file does not flip a hundred findings.
"""
