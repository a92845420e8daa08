"""Human judgment: a blinded packet goes out, and each rater's sheet comes back as an instrument."""
