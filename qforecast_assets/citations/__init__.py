"""The citation label: its candidates are the later papers that cite a question's source papers."""
