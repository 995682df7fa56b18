apiVersion: v2
name: rgnn
description: The rgnn API and its trainer, on a Redis of yours
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
