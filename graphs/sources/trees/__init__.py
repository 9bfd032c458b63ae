"""Game trees: the notations that courses use, and the one model that they all become."""
