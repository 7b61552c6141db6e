# A web shop that is large in office hours, larger at month-end, and small at night.
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: shop
spec:
  container: {image: "nginx:1.29", port: 80}
  service: {port: 80}
  timeZone: Europe/Berlin
  schedulingConfig:
    - {name: month-end, daysOfMonth: [-1], replica: 12}
    - {name: office, days: [Mon-Fri], startTime: "08:30", endTime: 17, replica: 6}
    - {name: night, startTime: 22, endTime: 6, replica: 1}
  defaultReplica: 3
