"""Keeps other users out of a file."""

import sys
from pathlib import Path

if sys.platform == "win32":
    import ctypes

    _FILE_ALL_ACCESS = 0x1F01FF
    _SET_ACCESS = 2
    _NO_INHERITANCE = 0
    _SE_FILE_OBJECT = 1
    _PROTECTED_DACL = ctypes.c_ulong(0x80000004)  # Replace the access list, and inherit nothing.

    def make_private(path: Path) -> None:
        """Here `chmod` only sets the read-only flag, so the file gets a list of one user."""
        security = ctypes.WinDLL("advapi32")
        user = ctypes.create_unicode_buffer("CURRENT_USER")
        entry = (ctypes.c_void_p * 8)()  # Room for an EXPLICIT_ACCESS_W, which points at `user`.
        security.BuildExplicitAccessWithNameW(
            entry, user, _FILE_ALL_ACCESS, _SET_ACCESS, _NO_INHERITANCE
        )
        access_list = ctypes.c_void_p()
        if error := security.SetEntriesInAclW(1, entry, None, ctypes.byref(access_list)):
            raise ctypes.WinError(error)
        error = security.SetNamedSecurityInfoW(
            str(path), _SE_FILE_OBJECT, _PROTECTED_DACL, None, None, access_list, None
        )
        ctypes.WinDLL("kernel32").LocalFree(access_list)
        if error:
            raise ctypes.WinError(error)

else:

    def make_private(path: Path) -> None:
        path.chmod(0o600)
