"""Saving and loading of projects, their learned state and blocks, and recovery copies for crashes."""
