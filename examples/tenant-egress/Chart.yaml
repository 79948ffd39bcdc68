apiVersion: v2
name: tenant-egress
description: An extension that limits each tenant's outgoing traffic to the cluster and the networks that it lists.
version: 0.1.0
