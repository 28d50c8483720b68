;;; llm-test-loader.el --- Build and load llm-test's module  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The Rust module is compiled on first use, and again when its source is
;; newer.  Its file name holds the version, because Emacs cannot unload one.

;;; Code:

(require 'seq)

(defconst llm-test-version "2.0.0"
  "The version of llm-test, which its module must share.")

(defconst llm-test--directory
  (file-name-directory (or load-file-name buffer-file-name))
  "The folder of llm-test's Lisp files and of its module.")

(eval-and-compile
  (defmacro llm-test--declare-module (&rest names)
    "Tell the compiler that the module defines the functions NAMES."
    `(progn ,@(mapcar (lambda (name) `(declare-function ,name "ext:llm-test-module" t t))
                      names))))

(llm-test--declare-module llm-test--module-version)

(defun llm-test--suffix ()
  "Return the suffix that Cargo gives a module on this system."
  (if (eq system-type 'darwin) ".dylib" ".so"))

(defun llm-test--source-directory ()
  "Return the folder that really holds llm-test.el, and `probe' beside it.
A package manager may have linked the Lisp files into `llm-test--directory'."
  (file-name-directory (file-truename (expand-file-name "llm-test.el" llm-test--directory))))

(defun llm-test--crate ()
  "Return the folder of the module's source, or nil if there is none to read.
A confined child that loads llm-test may read only the folder of its Lisp."
  (let ((real (llm-test--source-directory)))
    (seq-find (lambda (folder)
                (ignore-error file-error
                  (directory-files (expand-file-name "src/lisp_api" folder))))
              (list real (file-name-directory (directory-file-name real))))))

(defun llm-test--stale-p (module crate)
  "Return non-nil if a source file in CRATE is newer than MODULE."
  (seq-some (lambda (file) (file-newer-than-file-p file module))
            (append (directory-files crate t "\\`Cargo\\.")
                    (directory-files-recursively (expand-file-name "src" crate)
                                                 "\\`[^.#].*[^~]\\'"))))

(defun llm-test--cargo ()
  "Return the file name of Cargo, or nil."
  (let ((exec-path (append exec-path (list (expand-file-name "~/.cargo/bin")))))
    (executable-find "cargo")))

(defconst llm-test--build-buffer "*llm-test build*"
  "The name of the buffer that has Cargo's output.")

(defun llm-test--admit-build (module crate)
  "Signal unless the source in CRATE can be compiled to the file MODULE, and may."
  (cond
   ((not crate)
    (user-error "The source of llm-test's module is not beside %s; install the whole repository"
                llm-test--directory))
   ((not (llm-test--cargo))
    (user-error "Cannot compile llm-test's module: cargo is missing; \
install Rust from https://rustup.rs"))
   ((not (file-writable-p module))
    (user-error "Cannot compile llm-test's module: %s is not writable" llm-test--directory))
   ((get-buffer-process llm-test--build-buffer)
    (user-error "The module of llm-test is still being compiled"))
   ((not (or noninteractive (y-or-n-p "Compile llm-test's module now (a minute or two)? ")))
    (user-error "Without its module, llm-test cannot run"))))

(defun llm-test--await-build (process)
  "Return when PROCESS has ended.  Meanwhile the user goes on in a recursive edit."
  (if noninteractive
      (while (or (accept-process-output process) (process-live-p process)))
    (let* ((depth (1+ (recursion-depth)))
           (timer (run-with-timer 0.5 0.5 (lambda ()
                                            ;; A prompt that the user is at stays open.
                                            (unless (or (process-live-p process)
                                                        (/= (recursion-depth) depth))
                                              (exit-recursive-edit))))))
      (display-buffer (process-buffer process))
      (message "%s" (substitute-command-keys "llm-test: compiling the module; \
you can work on, and \\[abort-recursive-edit] stops it"))
      (unwind-protect
          (save-current-buffer (while (process-live-p process) (recursive-edit)))
        (cancel-timer timer)))))

(defun llm-test--show-build-output (process text)
  "Show TEXT, which PROCESS has written: in its buffer, or in batch at once."
  (if noninteractive
      (princ text #'external-debugging-output)
    (when (buffer-live-p (process-buffer process))
      (with-current-buffer (process-buffer process)
        (setq-local window-point-insertion-type t)
        (goto-char (point-max))
        (insert text)))))

(defun llm-test--build (module crate)
  "Compile the source in CRATE to the file MODULE."
  (llm-test--admit-build module crate)
  (message "llm-test: compiling the module...")
  (let* ((target (expand-file-name (or (getenv "CARGO_TARGET_DIR") "target") crate))
         (fresh (format "%s.%d" module (emacs-pid)))
         (process (with-current-buffer (get-buffer-create llm-test--build-buffer)
                    (erase-buffer)
                    (setq default-directory crate)
                    (make-process :name "cargo" :buffer (current-buffer) :connection-type 'pipe
                                  :filter #'llm-test--show-build-output :sentinel #'ignore
                                  :command (list (llm-test--cargo) "build" "--release" "--locked"
                                                 "--color" "never" "--target-dir" target)))))
    (unwind-protect (llm-test--await-build process)
      (when (process-live-p process)
        (delete-process process)))
    (unless (and (eq (process-status process) 'exit) (zerop (process-exit-status process)))
      (user-error "Cargo could not compile llm-test's module; \
it needs Rust 1.88 and a C compiler"))
    (quit-windows-on llm-test--build-buffer t)
    ;; Another Emacs may be running the old file, so it is not written over.
    (copy-file (expand-file-name (concat "release/libllm_test_module" (llm-test--suffix)) target)
               fresh t)
    (rename-file fresh module t))
  (message "llm-test: compiling the module...done"))

(defun llm-test--module-file ()
  "Return the name that the compiled module has."
  (expand-file-name (concat "llm-test-module-" llm-test-version (llm-test--suffix))
                    llm-test--directory))

(defun llm-test--module-ready-p ()
  "Return non-nil if the module can be used without compiling it."
  (or (featurep 'llm-test-module)
      (let ((crate (llm-test--crate)))
        (and (file-exists-p (llm-test--module-file))
             (not (and crate (llm-test--cargo)
                       (llm-test--stale-p (llm-test--module-file) crate)))))))

(defun llm-test--load-module (&optional as-it-is)
  "Load the module, after compiling it if it is missing or stale.
With AS-IT-IS, compile nothing."
  (unless (featurep 'llm-test-module)
    (unless module-file-suffix
      (user-error "This Emacs was built without dynamic modules, which llm-test needs"))
    (let ((module (llm-test--module-file))
          (crate (llm-test--crate)))
      (cond
       (as-it-is (unless (file-exists-p module) (user-error "There is no file %s" module)))
       ((not (file-exists-p module)) (llm-test--build module crate))
       ((not (and crate (llm-test--stale-p module crate))))
       ((and (llm-test--cargo) (file-writable-p module)) (llm-test--build module crate))
       (t (message "llm-test: the module is older than its source, and cargo %s"
                   (if (llm-test--cargo) "cannot replace it" "is missing"))))
      (module-load module))
    ;; Emacs 28 would spend a fifth of a run's own time on collecting the garbage of its requests.
    (when noninteractive
      (set-default-toplevel-value 'gc-cons-threshold
                                  (max (default-toplevel-value 'gc-cons-threshold) 16000000))))
  (unless (equal (llm-test--module-version) llm-test-version)
    (user-error "This Emacs has loaded llm-test's module %s, but its Lisp is %s; restart Emacs"
                (llm-test--module-version) llm-test-version)))

(provide 'llm-test-loader)
;;; llm-test-loader.el ends here
