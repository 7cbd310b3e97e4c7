"""The editors' web app: a face on admin/."""
