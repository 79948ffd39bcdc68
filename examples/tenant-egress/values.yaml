# The Tenant annotation that lists the allowed networks, as comma-separated CIDRs. Without it a tenant is left alone.
annotation: egress.example.com/allow

# The account that Tenon renders Templates with, in the release's namespace.
account: tenon-template-operator-v2
