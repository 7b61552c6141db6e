apiVersion: v2
name: app
description: Whatever objects a test gives it.
version: 1.0.0
