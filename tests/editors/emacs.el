;;; Runs in a batch Emacs, in the example's folder.  -*- lexical-binding: t -*-

(require 'flymake)

(defun wait-for (count shown)
  "Wait until the function SHOWN gives COUNT diagnostics."
  (with-timeout (30 (error "It shows: %S" (funcall shown)))
    (while (/= count (length (funcall shown)))
      (accept-process-output nil 0.05))))

(defun try-eglot ()
  (require 'eglot)
  (find-file "src/main.c")
  (apply #'eglot (eglot--guess-contact))
  (let ((shown (lambda () (flymake-start) (flymake-diagnostics))))
    (wait-for 2 shown)
    (let ((completing-read-function (lambda (_prompt choices &rest _) (caar choices)))
          (last-nonmenu-event t)
          (eglot-confirm-server-initiated-edits nil))
      (eglot-code-actions (point-min) (point-min) "quickfix" t))
    (save-buffer)
    (wait-for 1 shown)))

(defun try-lsp-mode ()
  (require 'lsp-mode)
  (setq lsp-auto-guess-root t lsp-auto-configure nil lsp-enabled-clients '(hdrlint))
  (find-file "src/main.c")
  (lsp)
  (let ((shown (lambda () (gethash buffer-file-name (lsp-diagnostics)))))
    (wait-for 2 shown)
    (lsp-execute-code-action (seq-first (lsp-code-actions-at-point "quickfix")))
    (save-buffer)
    (wait-for 1 shown)))
