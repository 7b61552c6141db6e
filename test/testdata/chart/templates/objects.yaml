{{ .Values.objects }}
