"""The models. Each ends up as one linear function in log-odds, so each can give its reasons."""
