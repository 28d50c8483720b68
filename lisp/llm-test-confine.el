;;; llm-test-confine.el --- Decide whether a child is confined  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module confines a child.  This file weighs the option `llm-test-confine'
;; against what the kernel can do, and against who chooses the child's actions.

;;; Code:

(require 'llm-test-settings)

(llm-test--declare-module llm-test--module-kernel-support)

(defvar llm-test--chooser nil
  "Words for who chooses the actions, such as \"A model\"; nil for the maintainer.")

(defvar llm-test--told-of-kernel nil
  "Non-nil once the user has been told what this kernel cannot stop.")

(defvar llm-test--agreed-to-unconfined nil
  "Non-nil once the user has agreed that children which cannot be confined run.")

(defconst llm-test--kernel-need "Linux 5.19 or later with Landlock on"
  "Words for the kernels that can confine a child.")

(defun llm-test--readable-paths ()
  "Return a vector of the paths that a confined child may read besides the usual."
  (let ((paths (llm-test--setting 'llm-test-readable)))
    (dolist (path paths)
      (unless (file-exists-p path)
        (user-error "%s names %s, which does not exist"
                    (llm-test--setting-origin 'llm-test-readable) path)))
    (vconcat (mapcar #'expand-file-name paths))))

(defun llm-test--tell-of-kernel (words)
  "Say WORDS on what this kernel cannot stop, unless that has been said."
  (unless llm-test--told-of-kernel
    (setq llm-test--told-of-kernel t)
    (message "llm-test: %s" words)))

(defun llm-test--ask-to-run-unconfined ()
  "Signal unless the user agrees that `llm-test--chooser' acts with their rights."
  (let ((problem (format "%s would run code with your rights, since confining the child needs %s"
                         llm-test--chooser llm-test--kernel-need)))
    (unless (or llm-test--agreed-to-unconfined
                (and (not noninteractive) (y-or-n-p (concat problem ".  Go on? "))))
      (user-error "%s; to allow that, set LLM_TEST_CONFINE=0, or llm-test-confine to nil" problem))
    (setq llm-test--agreed-to-unconfined t)))

(defun llm-test--confine-p ()
  "Return non-nil if children are to be confined.
Signal if they cannot be, and if the setting or `llm-test--chooser' needs that."
  (when-let* ((wanted (llm-test--setting 'llm-test-confine)))
    (let* ((support (llm-test--module-kernel-support))
           (gaps (plist-get support :gaps)))
      (cond
       ;; The maintainer's own steps are trusted as any ERT test is.
       ((and (eq wanted 'default) (not llm-test--chooser)))
       ((plist-get support :confines)
        (unless (seq-empty-p gaps)
          (llm-test--tell-of-kernel (concat "on this kernel a confined child can still "
                                            (mapconcat #'identity gaps ", and ")))))
       ((eq wanted 'default) (llm-test--ask-to-run-unconfined))
       ((eq wanted 'auto)
        (llm-test--tell-of-kernel
         (concat "children run unconfined, since that needs " llm-test--kernel-need)))
       (t (user-error "The child cannot be confined without %s; set %s to auto to go on without"
                      llm-test--kernel-need
                      (llm-test--setting-origin 'llm-test-confine))))
      (plist-get support :confines))))

(provide 'llm-test-confine)
;;; llm-test-confine.el ends here
