"""What a drawing can be saved as, and how large. Cheap to import, for the command line."""

PICTURES = (".svg", ".png", ".pdf", ".dot", ".gv", ".tex")
FORMATS = tuple(suffix[1:] for suffix in PICTURES)
SUFFIXES = (*PICTURES, ".html")
MAX_NODES = 1000  # in a picture, by default
PAGE_NODES = 300  # in the picture on a page, by default
MAX_PAGE_STATES = 200_000
