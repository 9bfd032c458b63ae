"""An expanded game in flat arrays, and the table that numbers its states."""
