"""Sizes at which the code changes to a quicker or leaner way. None may change an answer.

`tests/test_tuning.py` forces each of them both ways.
"""

RECORDS_IN_MEMORY = 400_000  # past so many, a process forgets those that it has unpacked
COMPRESSED_BYTES = 65_536  # a longer record is compressed
BULK_FILES = 2_000  # with more, room counts for more than time
SPARSE_BITS = 24  # the rest of a mask is read as text
REMEMBERED_SEARCHES = 20_000  # for routes
REMEMBERED_SOURCES = 2_000  # their masks are long, and soon made again
PRECEDENTS = 200_000  # answers that one replay leaves for the next
MANY_DECLARATIONS = 400  # of one name are sifted by a set, not by a mask
FEW_NAMESAKES = 8  # of more files that an include may name, only the favourites are ranked
FEW_NAMES = 24  # more are looked up in a set of words, not searched for
STORED_REQUESTS = 8  # of one project, whose answers the cache keeps
PASSES_PER_INDEX = 10  # over all headers, before their words are indexed
