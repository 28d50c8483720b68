;;; llm-test-launch.el --- What llm-test's child starts with  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The child's program, environment and load path, worked out from the
;; controller's and from the keywords that a test was registered with.

;;; Code:

(require 'seq)
(require 'subr-x)
(require 'llm-test-probe-cache)
(require 'llm-test-settings)

(defconst llm-test--prelude
  '(setq load-prefer-newer t
         native-comp-deferred-compilation nil
         native-comp-jit-compilation nil
         gc-cons-threshold 32000000)
  "What the child evaluates before it loads anything.
Otherwise it spends as long on collecting garbage as on starting.")

(defun llm-test--child-program ()
  "Return the file name of the child's Emacs."
  (let ((name (or (llm-test--setting 'llm-test-emacs-executable) "")))
    (or (and (not (string-empty-p name)) (executable-find name))
        (user-error "Cannot run %S, which llm-test-emacs-executable names" name))))

(defun llm-test--child-environment (extra)
  "Return the child's variables, with the names or NAME=value entries of EXTRA."
  (let* ((inherited (seq-filter (lambda (entry) (string-match-p "\\`LC_[A-Z]+=" entry))
                                process-environment))
         (names (append '("PATH" "TZ" "TZDIR" "LANG" "LANGUAGE" "LOCPATH" "LOCALE_ARCHIVE")
                        (mapcar (lambda (entry) (car (split-string entry "="))) inherited)
                        (llm-test--setting "LLM_TEST_ENV")))
         (entry (lambda (name)
                  (if (string-search "=" name)
                      name
                    (and (getenv name) (concat name "=" (getenv name))))))
         (locale (seq-some #'llm-test--getenv '("LC_ALL" "LC_CTYPE" "LANG"))))
    (delq nil (append (mapcar entry names)
                      ;; The terminal is UTF-8, whatever the controller's is.
                      (unless (string-match-p "utf-?8" (downcase (or locale "")))
                        (list (concat (if (llm-test--getenv "LC_ALL") "LC_ALL=" "LC_CTYPE=")
                                      (if (eq system-type 'darwin) "en_US.UTF-8" "C.UTF-8"))))
                      (mapcar entry extra)))))

(defun llm-test--withheld-variables (environment)
  "Return a vector of the names of our variables that ENVIRONMENT lacks."
  (let ((names (mapcar (lambda (entry) (substring entry 0 (string-search "=" entry)))
                       process-environment)))
    (vconcat (seq-remove (lambda (name)
                           (or (member name '("HOME" "TMPDIR" "TERM"))
                               (getenv-internal name environment)))
                         (delete-dups names)))))

(defvar llm-test--built-in-directory nil
  "The folder of this Emacs's own Lisp, once it has been looked up.")

(defun llm-test--own-load-path ()
  "Return the lists of folders before and after the built-in part of `load-path'."
  (unless llm-test--built-in-directory
    (setq llm-test--built-in-directory (file-name-directory (locate-library "subr"))))
  (let (front back passed)
    (dolist (entry load-path)
      (let ((folder (expand-file-name (or entry "."))))
        (cond ((string-prefix-p llm-test--built-in-directory (file-name-as-directory folder))
               (setq passed t))
              (passed (push folder back))
              (t (push folder front)))))
    (list (nreverse front) (nreverse back))))

(defun llm-test--package-autoloads ()
  "Return the autoload files of the packages that this Emacs has activated."
  (when-let* ((names (bound-and-true-p package-activated-list)))
    (let ((pattern (concat "\\`" (regexp-opt (mapcar #'symbol-name names)) "-autoloads\\.el\\'")))
      ;; A package comes before those that it depends on, which its cookies may need.
      (seq-mapcat (lambda (folder)
                    (and folder (file-accessible-directory-p folder)
                         (directory-files folder t pattern)))
                  (reverse load-path)))))

(defvar llm-test--versions (list (cons (expand-file-name invocation-name invocation-directory)
                                       emacs-version))
  "An alist of the programs that have been children, each with its version.")

(defun llm-test--version (program)
  "Return the version of the Emacs PROGRAM, or nil if it tells none."
  (unless (assoc program llm-test--versions)
    (let ((line (car (ignore-errors (process-lines program "--version")))))
      (push (cons program (and line (string-match "[0-9]+\\(?:\\.[0-9]+\\)+" line)
                               (match-string 0 line)))
            llm-test--versions)))
  (cdr (assoc program llm-test--versions)))

(defun llm-test--program (emacs environment)
  "Return the module's plist for running the program EMACS with ENVIRONMENT."
  (let ((folder (llm-test--probe-folder emacs (llm-test--version emacs))))
    (list :emacs emacs
          :probe (vector "--eval" (llm-test--print llm-test--prelude) "-L" folder
                         "-l" (expand-file-name llm-test--probe-bundle folder)
                         "-f" "llm-test-probe-start")
          :probe-folder folder
          :env (vconcat environment))))

(defvar llm-test--further-emacsen nil
  "The programs that the command runs the tests on, after the usual child's.")

(defun llm-test--find-emacs (name origin)
  "Return the file of the program NAME, which the setting ORIGIN has."
  (or (executable-find (if (file-name-directory name) (expand-file-name name) name))
      (user-error "Cannot run %S, which %s names" name origin)))

(defun llm-test--describe-emacsen (names origin environment)
  "Return a vector with a plist for each program of NAMES, which ORIGIN has.
Each is run with ENVIRONMENT."
  (vconcat (mapcar (lambda (name)
                     (let ((program (llm-test--find-emacs name origin)))
                       (list :program (llm-test--program program environment)
                             :version (llm-test--version program))))
                   names)))

(defun llm-test--seconds (time zone)
  "Return the plist TIME, of the wall clock in ZONE, as seconds since 1970."
  (time-convert (encode-time `(,@(mapcar (lambda (part) (plist-get time part))
                                         '(:second :minute :hour :day :month :year))
                               nil -1 ,(or zone 'wall)))
                'integer))

(defconst llm-test--fixture-time '(:year 2020 :month 1 :day 15 :hour 12 :minute 0 :second 0)
  "The local time that fixtures date from, so that listings of them stay the same.")

(defun llm-test--holds-home-p (folder)
  "Return non-nil if FOLDER is the user's home folder, or a folder above that."
  (or (file-equal-p folder "~")
      ;; A build may point HOME into the project, so only the account's own home counts here.
      (let ((own (expand-file-name (concat "~" (user-real-login-name)))))
        (and (file-directory-p own) (file-in-directory-p own folder)))))

(defun llm-test--default-keywords ()
  "Return the keywords of specs that nobody has registered.
They put the folder of the run's start on the load path, wherever the specs are."
  (list :extra-load-path (mapcar (lambda (name) (expand-file-name name (llm-test--start-folder)))
                                 '("." "lisp"))))

(defun llm-test--launch-settings (keywords &optional facts)
  "Return the settings for the child of a test that was registered with KEYWORDS.
FACTS is the module's plist for the test."
  (pcase-let* ((`(,front ,back) (llm-test--own-load-path))
               (forms (plist-get keywords :init-forms))
               (program (llm-test--child-program))
               (environment (llm-test--child-environment (plist-get keywords :env)))
               (zone (or (plist-get facts :zone) (getenv-internal "TZ" (reverse environment)))))
    (list :program (llm-test--program program environment)
          :emacs-version (llm-test--version program)
          :other-emacsen (llm-test--describe-emacsen
                          (llm-test--setting 'llm-test-other-emacsen)
                          (llm-test--setting-origin 'llm-test-other-emacsen) environment)
          :further-emacsen (llm-test--describe-emacsen llm-test--further-emacsen "--emacs"
                                                       environment)
          :start-time (and (plist-get facts :now) (llm-test--seconds (plist-get facts :now) zone))
          :fixture-time (llm-test--seconds llm-test--fixture-time zone)
          :extra-load-path (vconcat (plist-get keywords :extra-load-path))
          :load-path-front (vconcat front)
          :load-path-back (vconcat back)
          :package-autoloads (vconcat (llm-test--package-autoloads))
          :withheld-variables (llm-test--withheld-variables environment)
          :init-forms (and forms (mapconcat #'llm-test--print forms "\n")))))

(provide 'llm-test-launch)
;;; llm-test-launch.el ends here
