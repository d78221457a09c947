"""Saving and loading of projects and their learned state, and recovery copies for crashes."""
