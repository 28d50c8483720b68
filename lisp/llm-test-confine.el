;;; llm-test-confine.el --- Decide whether a child is confined  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module confines a child.  This file weighs the option `llm-test-confine'
;; against what the kernel can do, and says once where that falls short.

;;; Code:

(require 'llm-test-settings)

(llm-test--declare-module llm-test--module-kernel-support)

(defvar llm-test--usual-confinement nil
  "What stands for `llm-test-confine' unless the user has said.")

(defvar llm-test--told-of-kernel nil
  "Non-nil once the user has been told what this kernel cannot stop.")

(defun llm-test--wanted-confinement ()
  "Return nil, t or `auto', as `llm-test-confine' or its environment variable says."
  (if (llm-test--given-p 'llm-test-confine "LLM_TEST_CONFINE")
      (llm-test--choice 'llm-test-confine "LLM_TEST_CONFINE"
                        `((nil ,@llm-test--off) (t ,@llm-test--on) (auto "auto")))
    llm-test--usual-confinement))

(defun llm-test--readable-paths ()
  "Return a vector of the paths that a confined child may read besides the usual."
  (pcase-let ((`(,name . ,paths) (llm-test--file-names 'llm-test-readable "LLM_TEST_READABLE")))
    (dolist (path paths)
      (unless (file-exists-p path)
        (user-error "%s names %s, which does not exist" name path)))
    (vconcat (mapcar #'expand-file-name paths))))

(defun llm-test--kernel-shortfall ()
  "Return the words on what this kernel cannot stop, or nil."
  (let* ((support (llm-test--module-kernel-support))
         (gaps (plist-get support :gaps)))
    (cond ((not (plist-get support :confines))
           "children run unconfined, since that needs Linux 5.19 or later with Landlock on")
          ((not (seq-empty-p gaps))
           (concat "on this kernel a confined child can still "
                   (mapconcat #'identity gaps ", and "))))))

(defun llm-test--confine-p ()
  "Return non-nil if children are to be confined.  Signal if they must and cannot."
  (when-let* ((wanted (llm-test--wanted-confinement)))
    (let ((confines (plist-get (llm-test--module-kernel-support) :confines)))
      (when (and (eq wanted t) (not confines))
        (user-error "The child cannot be confined without Linux 5.19 or later and Landlock on; \
set %s to auto to go on without" (car (llm-test--source 'llm-test-confine "LLM_TEST_CONFINE"))))
      (unless llm-test--told-of-kernel
        (setq llm-test--told-of-kernel t)
        (when-let* ((shortfall (llm-test--kernel-shortfall)))
          (message "llm-test: %s" shortfall)))
      confines)))

(provide 'llm-test-confine)
;;; llm-test-confine.el ends here
