"""The Operations panel: Teach, Recognize and Decode on the selected field."""
