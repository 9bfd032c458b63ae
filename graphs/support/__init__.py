"""What any part may need: text, output files, progress and memory."""
