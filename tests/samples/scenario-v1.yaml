# Every field of version 1. Every later release must open this file and meet its expectations: never edit it.
apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: sample}
spec:
  description: Every field of version 1.
  admission: autopilot-2021
  autoscaler:
    profile: cce
    settings: {scale-down-unneeded-time: 5m, cores-total: "0:64"}
  timing: {nodeBoot: 60s, nodeDelete: 0s, podStart: 0s, podStop: 0s}
  start: "2026-01-05T07:00"
  nodePools:
    - name: general
      machine: c7n.xlarge.4
      zones: [a, b]
      nodes: 2
      min: 1
      max: 10
      priority: 10
      labels: {disk: ssd}
      settings: {scale-down-utilization-threshold: 0.6}
      rules: [{cpu: 90, add: auto}, {schedule: "20 7 * * *", add: 1}]
    - name: special
      taints: [{key: team, value: a, effect: NoSchedule}]
      specifications:
        - {machine: c7n.2xlarge.4, priority: 1}
        - capacity: {cpu: 8, memory: 16Gi}
          allocatable: {cpu: 7, memory: 14Gi}
          autoscaling: false
  loads:
    - {target: deployment/web, steps: [{at: 0s, value: 500m}, {at: 2m, value: 2}]}
    - {name: heap, target: deployment/web, resource: memory, ramp: {from: 1Gi, to: 2Gi, start: 1m, over: 10m}}
    - {name: visits, target: deployment/web, resource: custom, wave: {low: 1, high: 9, period: 1h, peak: 20m}}
  timeline:
    - {at: 1m, scale: deployment/web, replicas: 10}
    - at: 3m
      apply: {apiVersion: v1, kind: Pod, metadata: {name: debug}, spec: {containers: [{name: sh, image: busybox}]}}
    - {at: 4m, delete: pod/default/debug}
    - {at: 5m, finish: pod/default/web-10}
    - {at: 6m, fault: delete-fails, pool: general, until: 12m}
    - {at: 7m, nodePool: {name: late, machine: e2-standard-4, max: 1}}
    - {at: 8m, load: {target: deployment/web, constant: 1, percent: 150}}
    - {at: 9m, do: kubectl cordon general-1}
  expect:
    - {at: 0s, cpu: deployment/web, container: app, is: 1}
    - {at: 1m, nodes: general, is: 4}
    - {at: 5m, replicas: deployment/web, atLeast: 9, atMost: 9, say: one pod has finished}
    - {at: 9m, field: node/general-1, path: spec.unschedulable, is: true}
    - {pending: all, is: 0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: web, resources: {requests: {cpu: 900m, memory: 1Gi}}}
