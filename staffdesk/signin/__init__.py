"""The ways in: invitations and passwords, OpenID Connect, and the HR system's own JWT."""
