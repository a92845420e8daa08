"""An invented literature for the demo and the tests. Nothing in it is real."""
