"""What publishers put round an abstract."""
