"""An invented literature for the demo. Nothing in it is real."""
