apiVersion: batch/v1
kind: CronJob
metadata:
  name: search-quality
spec:
  schedule: "15 6 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0  # a failed gate would fail again
      activeDeadlineSeconds: 3600
      template:
        spec:
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
          containers:
            - name: rankcheck
              image: registry.example.com/rankcheck:0.2.0
              command: [rankcheck]
              args: [run, /suite/suite.yaml, --history, /data/history, -o, /data/latest.html, -o, /data/rankcheck.prom]
              envFrom:
                - secretRef: {name: search-quality}  # ELASTICSEARCH_URL and ELASTICSEARCH_API_KEY
              volumeMounts:
                - {name: suite, mountPath: /suite, readOnly: true}
                - {name: data, mountPath: /data}
          volumes:
            - name: suite
              configMap: {name: search-quality}
            - name: data
              persistentVolumeClaim: {claimName: search-quality}
