"""Requests to an OpenAI-compatible endpoint: cached, validated, paced and within a budget."""
