def audit_page(*a: object) -> str:
    return ""
