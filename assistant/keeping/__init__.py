"""Conversations that outlive the server: their turns, their files and their own models."""
