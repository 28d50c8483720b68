;;; loader-test.el --- Building the module on first use  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A script stands in for Cargo.  It gives the real module once it is let.

;;; Code:

(require 'llm-test-loader)
(require 'mcp-client)

(defun loader-test-checkout ()
  "Make a checkout that has no module, and return the entry for a PATH with Cargo."
  (copy-directory support-lisp "checkout/lisp" nil t t)
  (make-directory "checkout/src/lisp_api" t)
  (let ((module (car (directory-files "checkout/lisp" t (regexp-quote llm-test-version)))))
    (rename-file module "built")
    (support-write "bin/cargo"
                   (format "#!/bin/sh
printf '   Compiling' >&2; sleep 0.1; echo ' one' >&2; echo noise
until [ -e %1$slet ]; do sleep 0.05; done
mkdir -p target/release && cp %1$sbuilt target/release/libllm_test_module%2$s"
                           default-directory (llm-test--suffix))))
  (set-file-modes "bin/cargo" #o755)
  (concat "PATH=" (expand-file-name "bin") ":" (getenv "PATH")))

(support-deftest loader-batch-shows-progress-before-the-build-ends
  (let ((path (loader-test-checkout))
        (support-lisp (expand-file-name "checkout/lisp"))
        (let-file (expand-file-name "let")))
    (support-expect
     (support-run :script (list support-proven) :env (list path)
                  :during (lambda (_)
                            (support-wait (lambda () (string-search "Compiling" (buffer-string))))
                            (support-write let-file "")))
     0 "Compiling one" "compiling the module...done")))

(support-deftest loader-first-build-leaves-the-output-of-mcp-clean
  (let ((path (loader-test-checkout))
        (support-lisp (expand-file-name "checkout/lisp")))
    (support-write "let" "")
    (mcp-client-with (:env (list path))
      (mcp-client-expect (mcp-client-call "list-tests") "llm-test/a/1"))))

(support-deftest loader-interactive-emacs-takes-keys-during-the-build
  (let* ((path (loader-test-checkout))
         (results
          (support-play
           `((run-command :command "register") (send-keys :keys "y")
             (check :expectation "progress" :shows "Compiling one" :timeout 60)
             (type-text :text "still here") (check :expectation "typed" :shows "still here")
             (eval-elisp :code ,(format "(write-region \"\" nil %S)" (expand-file-name "let")))
             (check :expectation "went on" :shows "Registered 1" :timeout 60))
           :env support-unconfined
           :keywords `(:env (,path) :extra-load-path ,(expand-file-name "checkout/lisp"))
           :init `((require 'llm-test)
                   (defun register ()
                     (interactive)
                     (let ((names (llm-test-register-tests ,(expand-file-name "llm-tests"))))
                       (message "Registered %d" (length names))))))))
    (should-not (member "FAILS" (support-statuses results)))))

(support-deftest loader-build-installs-nothing-unasked
  (pcase-dolist (`(,name . ,code) '(("id" . "echo 1000") ("apt-get" . "") ("sudo" . "echo >ran")))
    (support-write (concat "bin/" name) (concat "#!/bin/sh\n" code))
    (set-file-modes (concat "bin/" name) #o755))
  (let ((installs-p
         (lambda (variable &optional typed)
           (let* ((process-environment
                   (list variable (concat "PATH=" (expand-file-name "bin") ":" (getenv "PATH"))))
                  (process (make-process
                            :name "need" :connection-type (if typed 'pty 'pipe)
                            :command (list (expand-file-name "scripts/need" support-root) "none"))))
             (process-send-string process (or typed "y\n"))
             (support-wait (lambda () (not (process-live-p process))))
             (prog1 (file-exists-p "ran") (delete-file "ran"))))))
    (should-not (funcall installs-p "CI="))
    (should-not (funcall installs-p "CI=false" "\n"))
    (should (funcall installs-p "CI=" "y\n"))
    (should (funcall installs-p "CI=true"))))

(support-deftest loader-probe-is-compiled-once-and-again-after-a-change
  (make-directory "lisp")
  (dolist (file (directory-files support-lisp t "\\`[^.]"))
    (funcall (if (file-directory-p file) #'copy-directory #'copy-file) file "lisp/"))
  (let* ((support-lisp (expand-file-name "lisp"))
         (is-compiled "(byte-code-function-p (symbol-function 'llm-test-probe--skip-queue))")
         (cache-after-a-run
          (lambda ()
            (support-holds `((skip-time :seconds 1)
                             (check :expectation "compiled" :elisp ,is-compiled)))
            (directory-files-and-attributes "lisp/.probe-cache" nil "\\`[^.]")))
         (first (funcall cache-after-a-run))
         (inode (lambda (entries) (file-attribute-inode-number (cdar entries)))))
    (should (equal (funcall inode (funcall cache-after-a-run)) (funcall inode first)))
    (set-file-times "lisp/probe/llm-test-probe-time.el" 1000)
    (let ((later (funcall cache-after-a-run)))
      (should (length= later 1))
      (should-not (equal (caar later) (caar first))))))

(provide 'loader-test)
;;; loader-test.el ends here
