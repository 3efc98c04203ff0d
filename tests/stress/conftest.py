from sandbox import box  # noqa: F401
